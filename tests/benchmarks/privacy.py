"""Times the privacy review: over a folder of skills, after a key press, and on awkward texts of two sizes.

python -m tests.benchmarks.privacy FOLDER
"""

import statistics
import sys
import time
from pathlib import Path

from studio.checks.privacy import RULES
from studio.checks.privacy.scanner import matches_in
from studio.package import Package
from studio.skill.workspace import open_workspace
from studio.targets import load_target

AWKWARD = {
    "numbers": "536904399,4539148803436468,12.5\n",
    "one long number": "1 ",
    "pay table": "Name,Salary\nAda Okafor,81000\n",
    "headings alone": "Name,Salary\n",
    "records on one line": '{"role": "A", "salary": 1000}, ',
    "passwords": "password: ",
    "keys": "a1b2c3d4e5f6g7h8i9 ",
    "invisible": "\u200b",
}


def seconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def review(*skills):
    packages = [Package(skill, load_target("spec")) for skill in skills]
    return [finding for package in packages for rule in RULES for finding in rule.find(package)]


def main(folder):
    skills = open_workspace(folder).skills
    print(f"{len(skills)} skills: {seconds(review, *skills):.2f} s")
    text = ("\n".join(skill.text for skill in skills) * 2)[:300_000]
    middle = len(text) // 2
    presses = [seconds(review, skills[0].with_text(text[:middle] + "a" * n + text[middle:])) for n in range(200)]
    print(f"A key press in {len(text):,} characters: {statistics.median(presses) * 1000:.1f} ms")
    for name, unit in AWKWARD.items():
        small, large = (seconds(matches_in, unit * (size // len(unit))) for size in (100_000, 1_000_000))
        print(f"{name}: {small:.3f} s for 100 KB, {large:.2f} s for 1 MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
