"""How raw files become samples. A model keeps its recipe, to read new files the same way."""

from ..declaration import Group


class Recipe(Group):
    pass
