# Temporary, like formats.py.
def load_json(path):  # type: ignore
    return {}
