"""Import's safety net: the result is compared with a plain reading of the file that shares none of import's rules."""
