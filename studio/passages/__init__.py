"""Finds the passages of skills that answer a question, by their words and, with the search model, by their meaning.

    index = build_index(packages).with_meaning(load_encoder())
    for match in index.search("Can I carry holiday over?"): ...

`build_index` is in `index`, `load_encoder` in `search_model`, and the passage itself in `cutting`. The last two are
light; the other modules load NumPy.
"""
