# Skill Studio writes this file. Keep it with the skill: it says which files must not ship.
format: 2
identity: 34fa137bdeee7e836ec278450c660442
folder: absence
former_folders:
- leave

ticked: true

left_out:

removed:

dismissed:

from_server:
