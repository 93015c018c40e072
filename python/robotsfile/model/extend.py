"""Adds methods that are written in Python to a class that Rust defines."""

from typing import TypeVar

Class = TypeVar("Class", bound=type)


def extends_core_class(subclass: Class) -> Class:
    """Moves the members of `subclass(core, *mixins)` into `core`, which then takes its name.

    Rust makes these objects once for each file or URL, and an instance of a real Python subclass
    costs twice as much to make and drop. A method cannot use `super()`.
    """
    core, *mixins = subclass.__bases__
    members = (item for mixin in mixins for item in vars(mixin).items())
    inherited = {name: member for name, member in members if name not in vars(core)}
    for name, member in (inherited | dict(vars(subclass))).items():
        if name not in ("__dict__", "__init_subclass__", "__module__", "__slots__", "__weakref__"):
            setattr(core, name, member)
    return core  # type: ignore[return-value]
