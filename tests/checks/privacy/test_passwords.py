"""Passwords that are ordinary words, and the sentences and tables that only talk about passwords."""

import pytest

from studio.checks.privacy.scanner import matches_in, scan_file
from tests.support.private_files import pdf_file, word_file, workbook

GIVEN = [
    ("Log in with the password {}", "sunshine"),
    ("Log in to the HR portal with the password {} and change it at once.", "sunshine"),
    ("Log in with the password {} before your first shift.", "sunshine"),
    ("Password: {} (all in small letters)", "sunshine"),
    ("Sign in as hradmin using password {}.", "butterfly"),
    ("Connect to the guest network with the password {} when you arrive.", "welcome"),
    ("The payslips are protected with the password {}, which Finance sets.", "Bluebell"),
    ("Enter the password {} to open the workbook.", "summer"),
    ("Use the default password {} for your first visit.", "spring"),
    ("Use the user name payroll and password {} to get in.", "dragon"),
    ("Log in with the\npassword {} to see it.", "sunshine"),
    ("Visitors get the password “{}” at the desk.", "bluebell"),
    ("The Wi-Fi password **{}** works on every floor.", "bluebell"),
    ("We have set the password to “{}” this year.", "bluebell"),
    ("The password {} works everywhere.", "Autumn2027!"),
    ("The password is {} and it changes in May.", "sunshine"),
    ("The Wi-Fi password is {}, all in small letters.", "sunflower"),
    ("The password is {} for all guests.", "marmalade"),
    ("Melden Sie sich mit dem Passwort {} an.", "Sonnenblume"),
    ("Geben Sie das Kennwort {} ein.", "Frühling"),
    ("Connectez-vous avec le mot de passe {}.", "tournesol"),
    ("Inicie sesión con la contraseña {} para entrar.", "girasol"),
    ("| System | User | Password |\n|--|--|--|\n| Payroll | hr | {} |\n| Leave | hr | Ask IT |", "sunshine"),
    ("| Room | Wi-Fi password |\n|--|--|\n| Lobby | {} |", "BlueSky"),
    ("| System | Passwort |\n|--|--|\n| Lohn | {} |", "Sonnenblume"),
    ("| System | WLAN-Kennwort |\n|--|--|\n| Lohn | {} |", "Sommer2027"),
    ("Site;Mot de passe\nPaie;{}", "tournesol"),
    ("Team,Password\r\nPayroll,{}\r\n", "dragon"),
    ("<table><tr><th>Site<th>Password<tr><td>HR<td>{}</table>", "sunshine"),
    ("| Network | Guests |\n|--|--|\n| Password | {} |\n| Floor | Second |", "sunshine"),
]
TALKED_ABOUT = [
    "Log in with the password manager. Use the password generator to make one. Use the password policy for this.",
    "Enter the password again. Enter the password twice to confirm. Type the password carefully.",
    "Log in with the password provided. Sign in with the password shown on the card, or the password below.",
    "Log in with the password your manager gave you. Sign in using the password from your welcome letter.",
    "Use the password reset link. Use the password portal, and open it with the password recovery tool.",
    "Use the password blocklist for this. Use the password timeout to lock it. Password: minimum (twelve letters)",
    "Connect using password authentication. Log in with the password HR sent. Use the password strength meter.",
    "Staff who have trouble with the password timeout, or with the password lockout, should ring IT.",
    "The password is critical for security. The password is personal and must not be shared.",
    "The password is valid for 90 days. The password is separate for each system, and the password is secret, too.",
    "Your password is critical. The password is alphanumeric.\n\nPassword: Quarterly",
    "Use password hygiene to stay safe. Use the password logbook. Never use the password elsewhere.",
    "Geben Sie das Passwort nicht an Dritte weiter. Geben Sie das Passwort niemals an Kollegen weiter.",
    "Verwenden Sie das Passwort nicht für andere Dienste. Das Passwort ist Pflicht. Das Kennwort ist individuell.",
    "Le mot de passe est temporaire. Introduce la contraseña correctamente.",
    "Hash the password SHA-256 style. Click the password “Reset” button.",
    "Melden Sie sich mit dem Passwort Ihres Kontos an. Sie haben mit dem Passwort Zugriff.",
    "Das Passwort erneut eingeben. Gli utenti sono creati con la password bloccata.",
    "\t* fixed the password\n\t  callback\n\t  restarts",
    "Connectez-vous avec le mot de passe fourni. Entre con la contraseña actual.",
    "| System | Password |\n|--|--|\n| HR | Required |\n| Pay | Monthly |\n| Mail | Bitwarden |\n| Wiki | Shared |",
    "| Feature | Password | Passkey |\n|--|--|--|\n| Effort | Tedious | Slight |",
    "| Role | Reset password |\n|--|--|\n| Staff | Themselves |",
    "| Field | Type |\n|--|--|\n| User | string |\n| Password | string |\n| Notes | paragraph |",
    "| User name | Email |\n|--|--|\n| Password | Complexity |",
    "You will need a laptop, password, badge\nand a desk, chair, screen",
    "def connect(\n    host, password,\n    port, timeout,\n)",
]


@pytest.mark.parametrize(("text", "password"), GIVEN)
def test_a_password_that_is_given_is_found(text, password):
    text = text.format(password)
    assert [(match.rule, text[match.start : match.end]) for match in matches_in(text)] == [("secret", password)]


@pytest.mark.parametrize("text", TALKED_ABOUT)
def test_talk_of_passwords_raises_nothing(text):
    assert [text[match.start : match.end] for match in matches_in(text)] == []


def test_plain_passwords_are_found_in_documents():
    rows = [["System", "Password", "Notes"], ["Payroll", "sunshine", ""], ["Leave", "None", "Open to all"]]

    def add_table(document):
        for row, values in zip(document.add_table(3, 3).rows, rows, strict=True):
            for cell, value in zip(row.cells, values, strict=True):
                cell.text = value

    files = workbook(rows), word_file(change=add_table), pdf_file("Log in with the password", "sunshine to start.")
    assert [[seen.value for seen in scan_file("a", data).matches] for data in files] == [["sunshine"]] * 3
