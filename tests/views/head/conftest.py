from support.head_rigs import sound_server, uno  # noqa: F401
