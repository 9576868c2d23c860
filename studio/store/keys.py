"""API keys, kept in the system keyring under the address that they belong to. The library is slow to import."""

_SERVICE = "Skill Studio"
_SHORTEST_SECRET = 8  # Local servers take a placeholder, which must not be blanked wherever it stands in a text.


def saved_key(address: str) -> str:
    import keyring.errors

    try:
        return keyring.get_password(_SERVICE, address) or ""
    except keyring.errors.KeyringError:
        return ""


def save_key(address: str, key: str) -> bool:
    """Saves a key. A blank one leaves the saved key as it is. Returns False if this computer has no keyring."""
    import keyring.errors

    if not (key := key.strip()):
        return True
    try:
        keyring.set_password(_SERVICE, address, key)
    except keyring.errors.KeyringError:
        return False
    return True


def without_key(text: str, key: str) -> str:
    return text.replace(key, "[key]") if len(key) >= _SHORTEST_SECRET else text
