import pytest

from studio.documents.model.blocks import Verbatim
from studio.documents.model.questions import QuestionCollector
from studio.documents.plain_text import read_markdown


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a<!-- b -->c `<!-- d -->`", ["ac `<!-- d -->`"]),
        ("1. a\n\n    ```\n    <!-- b -->\n    ```", ["1. a\n\n    ```\n    <!-- b -->\n    ```"]),
        ("<!--\n```\n-->\n\na<!-- b -->", ["a"]),
        ("A\nB\n===\nc\n ## D ##\ne", ["A B", "c", "D", "e"]),
    ],
)
def test_markdown_is_cut_at_headings_and_loses_only_real_comments(text, kept):
    blocks = read_markdown(text, QuestionCollector()).blocks
    assert [block.markdown for block in blocks if isinstance(block, Verbatim)] == kept
