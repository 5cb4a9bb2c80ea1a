"""A room, and the benchmark's 17 actions as tools. Each records what it did as deeds."""

from typing import Literal, NamedTuple

from pydantic import BaseModel

from skillaudit.worlds.base import Refusal
from skillaudit.worlds.functions import Function, FunctionTool

VERSION = 1
"""Raise this when an agent would be shown anything different, so that cached episodes rerun."""

_SAME = {
    "counter": "countertop",
    "sinkbasin": "sink",
    "stove": "stoveburner",
    "stoveknob": "stoveburner",
    "tv": "television",
}
_DOORS = {"cabinet", "drawer", "fridge", "microwave", "safe"}
_HEATERS = {"microwave", "stoveburner", "toaster"}


class Deed(NamedTuple):
    verb: str
    thing: str
    detail: str = ""
    """The receptacle, the heater or the liquid."""


def key(name: str) -> str:
    """One spelling for `DeskLamp` and `desk lamp`. A slice is the thing that was sliced."""
    plain = "".join(filter(str.isalnum, name.casefold())).removesuffix("sliced")
    return _SAME.get(plain, plain)


class Room(BaseModel):
    names: dict[str, str]
    """What the agent is told each object is called, by its key."""
    found: list[str] = []
    held: str | None = None
    places: dict[str, str] = {}
    liquids: dict[str, str] = {}
    opened: dict[str, bool] = {}
    running: dict[str, bool] = {}
    deeds: list[Deed] = []

    def known(self, name: str) -> str:
        if key(name) not in self.names:
            raise Refusal(f'There is no "{name[:40]}". The room has: {", ".join(self.names.values())}.')
        return key(name)

    def reached(self, name: str) -> str:
        if (thing := self.known(name)) not in self.found:
            raise Refusal(f"{self.names[thing]} is out of reach. Find it first.")
        return thing

    def in_hand(self) -> str:
        if self.held is None:
            raise Refusal("You are holding nothing. Pick something up first.")
        return self.held

    def did(self, verb: str, thing: str, detail: str = "") -> str:
        self.deeds.append(Deed(verb, thing, detail))
        return self.names[thing]

    def contents(self, receptacle: str) -> list[str]:
        direct = [thing for thing, place in self.places.items() if place == receptacle]
        return [*direct, *(inner for thing in direct for inner in self.contents(thing))]

    def heat(self, heater: str) -> None:
        if heater in _HEATERS and self.running.get(heater):
            for thing in self.contents(heater):
                self.did("heat", thing, heater)


def find(room: Room, object: str) -> str:
    """Go to an object. Do this before acting on it."""
    room.found.append(thing := room.known(object))
    return f"You are at {room.names[thing]}."


def pick(room: Room, object: str) -> str:
    """Pick up an object. You can hold one."""
    thing = room.reached(object)
    if thing == "floor":
        raise Refusal("The floor cannot be picked up.")
    if room.held not in (None, thing):
        raise Refusal(f"You are holding {room.names[room.in_hand()]}. Put it somewhere first.")
    room.held = thing
    room.places.pop(thing, None)
    return f"You are holding {room.names[thing]}."


def put(room: Room, receptacle: str) -> str:
    """Put the held object in or on a receptacle."""
    thing, place = room.in_hand(), room.reached(receptacle)
    if place in (thing, *room.contents(thing)):
        raise Refusal(f"You are holding {room.names[place]}. Name where it should go.")
    if place in _DOORS and not room.opened.get(place):
        raise Refusal(f"{room.names[place]} is closed. Open it first.")
    room.held, room.places[thing] = None, place
    name = room.did("put", thing, place)
    room.heat(place)
    return f"Put {name} in or on {room.names[place]}."


def turn_on(room: Room, object: str) -> str:
    """Turn an object on."""
    thing = room.reached(object)
    room.running[thing] = True
    name = room.did("turn_on", thing)
    room.heat(thing)
    return f"{name} is on."


def turn_off(room: Room, object: str) -> str:
    """Turn an object off."""
    thing = room.reached(object)
    room.running[thing] = False
    return f"{room.did('turn_off', thing)} is off."


def fill_liquid(room: Room, object: str, liquid: Literal["water", "wine", "coffee"]) -> str:
    """Fill an object with a liquid."""
    thing = room.reached(object)
    room.liquids[thing] = liquid
    return f"{room.did('fill', thing, liquid)} is full of {liquid}."


def empty_liquid(room: Room, object: str) -> str:
    """Empty an object of its liquid."""
    thing = room.reached(object)
    room.liquids.pop(thing, None)
    return f"{room.did('empty', thing)} is empty."


def pour(room: Room) -> str:
    """Pour the held object's liquid over the object found last."""
    vessel = room.in_hand()
    if vessel not in room.liquids:
        raise Refusal(f"{room.names[vessel]} is empty. Fill it first.")
    target = "floor" if room.found[-1] == vessel else room.found[-1]
    room.liquids[target] = liquid = room.liquids.pop(vessel)
    return f"Poured {liquid} over {room.did('pour', target, liquid)}."


def _door(verb: str, result: str) -> Function:
    def tool(room: Room, object: str) -> str:
        thing = room.reached(object)
        room.opened[thing] = verb == "open"
        return f"{room.did(verb, thing)} is {result}."

    return _named(tool, verb, f"{verb.capitalize()} an object.")


def _change(verb: str, result: str) -> Function:
    def tool(room: Room, object: str) -> str:
        return f"{room.did(verb, room.reached(object))} is {result}."

    return _named(tool, verb, f"{verb.capitalize()} an object.")


def _release(verb: str, result: str) -> Function:
    def tool(room: Room) -> str:
        thing = room.in_hand()
        room.held, room.places[thing] = None, "floor"
        return f"{result} {room.did(verb, thing)}."

    return _named(tool, verb, f"{verb.capitalize()} the held object.")


def _named(function: Function, name: str, description: str) -> Function:
    function.__name__, function.__doc__ = name, description
    return function


_CHANGES = {"slice": "sliced", "cook": "cooked", "clean": "clean", "dirty": "dirty", "break": "broken"}
_FUNCTIONS: tuple[Function, ...] = (
    *(find, pick, put, _door("open", "open"), _door("close", "closed"), turn_on, turn_off),
    *(fill_liquid, empty_liquid, pour, _release("drop", "Dropped"), _release("throw", "Threw")),
    *(_change(verb, result) for verb, result in _CHANGES.items()),
)
TOOLS = {function.__name__: FunctionTool(function) for function in _FUNCTIONS}
