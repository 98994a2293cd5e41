"""Open a pickle that was saved before its class gained a field."""

from typing import TypeVar

from attrs import fields

Kind = TypeVar("Kind", bound=type)


def new_fields_take_defaults(kind: Kind) -> Kind:
    """Decorate an attrs class, so that a field which a pickle lacks gets its default."""

    def restore(self: object, state: dict[str, object]) -> None:
        for field in fields(type(self)):  # type: ignore[arg-type]
            object.__setattr__(self, field.name, state.get(field.name, field.default))

    kind.__setstate__ = restore  # type: ignore[attr-defined]
    return kind
