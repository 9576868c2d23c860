"""A skill's tests: trigger tests (is it picked for a question?) and answer tests (are the answers right?).

The runners, `rate_limit`, `question_suggestions` and `description_search` talk to a model, and are slow to import.
"""
