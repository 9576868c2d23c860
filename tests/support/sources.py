from studio.importer.source_changes import changed_file
from studio.skill.source_record import usable_origins


def changed_sources(skill):
    return [origin for origin in usable_origins(skill) if changed_file(skill, origin)]
