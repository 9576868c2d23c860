"""What Word, Excel and PowerPoint files share: the zip of XML parts, relations between parts, and shapes."""
