"""Every rule, in the order in which its findings are shown."""

from studio.checks import (
    agent,
    choices,
    conflicts,
    content,
    coverage,
    encoding,
    figures,
    files,
    header,
    hosts,
    limits,
    links,
    notes,
    privacy,
    provenance,
    scripts,
    standard,
    table_size,
    tables,
)
from studio.checks.finding import AgentPackages, Rule, Severity
from studio.package import Package

ERROR, REVIEW, WARNING = Severity
_CONFLICTING = "Two places, in one skill or in two, give different figures for the same thing."

UNREADABLE: Rule[Package] = Rule(
    "unreadable", ERROR, header.unreadable, "The skill or one of its files cannot be opened."
)
HEADER_CONFLICT = Rule(
    "header-conflict", ERROR, conflicts.markers_in_header, "The header holds git's conflict markers."
)

SKILL_RULES: list[Rule[Package]] = [
    HEADER_CONFLICT,
    Rule("header-missing", ERROR, header.missing, "SKILL.md has no header."),
    Rule("header-unreadable", ERROR, header.beyond_repair, "The header never ends, is past a limit, or has no fields."),
    Rule("header-fences", ERROR, header.fences, "Something is above the header, or a fence is not three hyphens."),
    Rule("header-yaml", ERROR, header.not_yaml, "A value is not valid YAML."),
    Rule("header-keys", ERROR, header.keys, "A standard key is repeated or has capitals."),
    Rule("not-text", ERROR, standard.not_text, "A standard field holds a list or a map."),
    Rule("name", ERROR, standard.name, "The name is not 1 to 64 of a-z, 0-9 and single inner hyphens."),
    Rule("name-folder", ERROR, standard.folder, "The name is not the folder's name."),
    Rule("description", ERROR, standard.description, "The description is empty or over 1,024 characters."),
    Rule("compatibility", ERROR, standard.compatibility, "The requirements are over 500 characters."),
    Rule(
        "standard-fields-only",
        ERROR,
        standard.refused_fields,
        "The target refuses keys outside the standard.",
        opt_in=True,
    ),
    Rule("quoted", ERROR, hosts.quoted, "The name or the description is in quotes.", opt_in=True),
    Rule("tags", ERROR, hosts.tags, "The description holds an XML tag.", opt_in=True),
    Rule("reserved-word", ERROR, hosts.reserved_words, "The name holds a word that the target keeps for itself."),
    Rule("second-skill", ERROR, files.second_skill, "A folder inside the skill has its own SKILL.md.", opt_in=True),
    Rule("characters", ERROR, limits.characters, "The whole SKILL.md is longer than the target takes."),
    Rule("file-type", ERROR, files.file_types, "The target does not take a file's type."),
    Rule("file-size", ERROR, limits.large_files, "A file is larger than the target takes."),
    Rule("zip-size", ERROR, limits.zipped_size, "The zip is larger than the target takes."),
    Rule("unpacked-size", ERROR, limits.unpacked_size, "The files together are larger than the target takes."),
    Rule("skill-files", ERROR, limits.many_files, "The skill has more files than the target takes."),
    Rule(
        "companion-files",
        ERROR,
        hosts.refused_companions,
        "A file's name or size, or the size of all, is one that Cowork refuses.",
        opt_in=True,
    ),
    Rule("depth", ERROR, files.too_deep, "A file lies deeper than the target allows."),
    Rule("case-clash", ERROR, files.case_clashes, "Two files differ only in capitals."),
    Rule("cut-at-hash", REVIEW, header.cut_at_hash, "YAML would take the end of a value for a comment."),
    Rule("first-word-lost", REVIEW, header.first_word_lost, "YAML would take a value's first word for a label."),
    Rule("server-script", REVIEW, provenance.scripts_from_server, "A script came from an MCP server."),
    Rule(
        "label-dropped", REVIEW, provenance.dropped_labels, "Text was converted from a file with a sensitivity label."
    ),
    Rule("letters-guessed", REVIEW, encoding.unsure, "A file is not UTF-8, and too short to be sure of its letters."),
    Rule("table-row", REVIEW, tables.shifted_values, "A row's cells do not match its table's columns."),
    Rule("unmatched-choice", REVIEW, choices.unmatched, "A file or skill that was left out is no longer there."),
    Rule("unclear-choice", REVIEW, choices.not_understood, "The choices are damaged, or have a key that is not known."),
    Rule("conflict-copy", REVIEW, conflicts.copies, "A sync client left a second version of a file."),
    Rule("conflict-rename", REVIEW, choices.left_behind, "A sync client left changes under a skill's former name."),
    Rule("conflict-markers", REVIEW, conflicts.markers, "A text holds git's conflict markers."),
    Rule(
        "conflict-settings", REVIEW, choices.two_versions, "The workspace file has a conflict copy, or git's markers."
    ),
    *privacy.RULES,
    Rule("file-name", WARNING, header.file_name, "SKILL.md is spelled another way on disk."),
    Rule("fence-space", WARNING, header.space_after_fence, "A fence has a space after it."),
    Rule("curly-quotes", WARNING, header.curly_quotes, "A value is wrapped in Word's curly quotes."),
    Rule("compatibility-empty", WARNING, standard.empty_compatibility, "The requirements are present but empty."),
    Rule("metadata", WARNING, standard.metadata, "Metadata is not a map of text to text."),
    Rule("extra-fields", WARNING, standard.extra_fields, "The header has keys outside the standard.", opt_in=True),
    Rule("toolkit-name", WARNING, hosts.toolkit_name, "The name is quoted or starts with a digit.", opt_in=True),
    Rule("dotnet", WARNING, hosts.dotnet_misread, "The .NET loader would read a value differently.", opt_in=True),
    Rule("read-as-number", WARNING, hosts.not_read_as_text, "YAML would read the name or the version as a number."),
    Rule("no-when", WARNING, content.no_when, "An English description never says when to use the skill."),
    Rule(
        "uncovered-sections",
        WARNING,
        coverage.uncovered_sections,
        "The description gives no reason to look for a section.",
    ),
    Rule("empty-body", WARNING, content.empty_body, "There are no instructions, or only headings."),
    Rule("template-text", WARNING, content.template_text, "A template's own words are still there."),
    Rule("conflicting-figures", WARNING, figures.within_skill, _CONFLICTING),
    Rule("note-to-self", WARNING, notes.notes_to_self, "A note such as “[Legal: still right?]” or “TBC” is left in."),
    Rule("large-table", WARNING, table_size.too_large, "A table is over 20,000 characters, and no script reads it."),
    Rule(
        "dollar-argument",
        WARNING,
        content.dollar_arguments,
        "Claude Code would take an amount such as $1,000 for an argument.",
        opt_in=True,
    ),
    Rule(
        "command-mark",
        WARNING,
        hosts.command_marks,
        "Claude Code would take `!` before a backtick for a command.",
        opt_in=True,
    ),
    Rule("table-row-uneven", WARNING, tables.uneven_rows, "A row is a lone cell, or ends in spare empty cells."),
    Rule("missing-file", WARNING, links.missing, "A link or path names a file that is missing or does not ship."),
    Rule("backslash", WARNING, links.backslashes, "A link or path is written with backslashes."),
    Rule("outside-file", WARNING, links.outside, "A link or path leads outside the skill."),
    Rule("unmentioned-file", WARNING, files.unmentioned, "Nothing in the skill names a file or its folder."),
    Rule("empty-file", WARNING, files.empty, "A document, table or picture has nothing in it."),
    Rule("unseen-file", WARNING, files.unseen, "The target's agent cannot see a file of this type or at this depth."),
    Rule("script-syntax", WARNING, scripts.syntax, "A script has a syntax error."),
    Rule("script-network", WARNING, scripts.network, "A script uses the network, and the target has none."),
    Rule("script-install", WARNING, scripts.installs, "A script installs packages, which the target does not allow."),
    Rule("script-import", WARNING, scripts.imports, "A script needs a package that the target does not list."),
    Rule("review-date", WARNING, standard.review_date, "The date under “Look again by” has passed, or is unclear."),
    Rule("long", WARNING, standard.advised_length, "The instructions reach 500 lines or 5,000 tokens."),
    Rule(
        "characters-advice", WARNING, limits.advised_characters, "The whole SKILL.md is longer than the target advises."
    ),
    Rule(
        "files-unsure",
        WARNING,
        limits.maybe_too_many_files,
        "The skill has a number of files that the target may refuse.",
    ),
    Rule("size-advice", WARNING, limits.advised_size, "The skill has more files or bytes than the target advises."),
    Rule(
        "companion-files-unsure",
        WARNING,
        hosts.doubtful_companions,
        "A file's name or size, or the size of all, is one that Cowork may refuse.",
        opt_in=True,
    ),
    Rule("file-letters", WARNING, hosts.file_letters, "A file's name has characters outside ASCII.", opt_in=True),
    Rule("plugin-manifest", WARNING, hosts.plugin_manifest, "The skill holds a `.claude-plugin` folder.", opt_in=True),
    Rule("depth-unsure", WARNING, files.maybe_too_deep, "A file lies at a depth that the target may refuse."),
    Rule("not-shipped", WARNING, files.not_shipped, "A link or an oddly named file is left out."),
]

AGENT_RULES: list[Rule[AgentPackages]] = [
    Rule("skill-count", ERROR, agent.skill_count, "More skills are ticked than one agent takes."),
    Rule("file-count", ERROR, agent.file_count, "The ticked skills have more files than one agent takes."),
    Rule("app-size", ERROR, agent.app_size, "The zipped app package is larger than the target takes."),
    Rule("duplicate-name", ERROR, agent.duplicate_names, "Two ticked skills have one name."),
    Rule("agent-length", ERROR, agent.detail_lengths, "One of the agent's details is too long."),
    Rule("agent-text", ERROR, agent.manifest_text, "One of the agent's details cannot go into a manifest."),
    *privacy.AGENT_RULES,
    Rule(
        "skill-list",
        WARNING,
        agent.outdated_skill_list,
        "The list of skills in the agent's instructions is out of date.",
    ),
    Rule("alike", WARNING, agent.alike_descriptions, "An agent could not tell two skills apart by their descriptions."),
    Rule("conflicting-figures", WARNING, figures.across_skills, _CONFLICTING),
    Rule("agent-details", WARNING, agent.placeholders, "A Toolkit project or a plugin would get placeholders."),
    Rule("agent-short-name", WARNING, agent.shortened_name, "Microsoft 365 would cut the agent's name short."),
]
