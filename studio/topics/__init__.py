"""What a text is about: which sections belong together, what to call them, and a description that covers them.

Only `grouping` loads NumPy, and only it can use the search model. The rest is light enough for `check`.
"""
