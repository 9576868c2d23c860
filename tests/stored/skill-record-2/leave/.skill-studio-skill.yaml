# Skill Studio writes this file. Keep it with the skill: it says which files must not ship.
format: 2
identity: db62ceab1ecfecf2a164d6dfb69f9934
folder: leave

ticked: false

left_out:
  old.md: ''
  plan.md: 8 75ad0d5448d0144c652052726140922c

removed:
- old.md

dismissed:
- long:1

from_server:
- a.py:1
