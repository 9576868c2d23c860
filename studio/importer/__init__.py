"""Archives, documents and templates in; draft skills and review notes out."""
