"""Each shape of statement, with some branches taken and some not."""

import asyncio
import contextlib
import enum


class Colour(enum.Enum):
    RED = 1

    def shout(self):
        """Docstrings stay."""
        return self.name


def only_a_docstring():
    """Nothing else."""


def branches(number):
    if number < 0:
        return "negative"
    elif number == 0:
        word = "zero"
    else:
        word = "positive"
    if number > 100:
        raise ValueError(number)
    return word


def loops(numbers):
    total = 0
    for number in numbers:
        if number == 2:
            continue
        if number > 50:
            break
        total += number
    else:
        total += 1
    while True:
        total -= 1
        if total < 0:
            break
    while total > 5:
        total = 0
    return total


def errors(text):
    try:
        value = int(text)
    except TypeError:
        value = None
    except ValueError:
        value = -1
    else:
        value += 1
    finally:
        text = ""
    with contextlib.suppress(KeyError):
        if value == -1:
            raise KeyError(text)
        value *= 2
    return value


def matches(value):
    match value:
        case [first, *_]:
            return first
        case {"key": found}:
            return found
        case _:
            pass
    return None


def generator():
    for number in range(3):
        if number:
            yield number


async def waits():
    await asyncio.sleep(0)
    return [number for number in generator() if number]


def nested():
    def inner():
        return 1

    def unused():
        return 2

    return inner() + len(
        [unused],
    )


def exercise():
    assert Colour.RED.shout() == "RED"
    assert Colour.shout.__doc__ == "Docstrings stay."
    assert list(Colour.__members__) == ["RED"]
    only_a_docstring()
    assert [branches(0), branches(1)] == ["zero", "positive"]
    assert loops([1, 2, 3]) == -1
    assert [errors("1"), errors("x")] == [4, -1]
    assert [matches([7]), matches(1)] == [7, None]
    assert asyncio.run(waits()) == [1, 2]
    assert nested() == 2
