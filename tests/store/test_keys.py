import keyring

from studio.store.keys import save_key, saved_key


def test_a_key_of_only_spaces_leaves_the_saved_one(monkeypatch):
    ring = {}
    monkeypatch.setattr(keyring, "set_password", lambda _, address, key: ring.update({address: key}))
    monkeypatch.setattr(keyring, "get_password", lambda _, address: ring.get(address))
    monkeypatch.setattr(keyring, "delete_password", lambda _, address: ring.pop(address))
    save_key("here", " sk-1 ")
    save_key("here", "")
    save_key("here", "  ")
    assert saved_key("here") == "sk-1"
