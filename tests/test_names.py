import ast
from collections import Counter
from pathlib import Path

import studio


def test_no_public_class_name_stands_twice():
    modules = [ast.parse(path.read_bytes()) for path in Path(studio.__file__).parent.rglob("*.py")]
    names = Counter(node.name for module in modules for node in module.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []
