"""`textgen interact`.

loop.py      reads a line, and hands it on
editor.py    the line editor: grey suggestions, and completion
commands.py  finds and calls a slash command
desk.py      the settings, and the commands that every model has
story.py     writing prose together
hand.py      dealing items, and keeping favourites
screen.py    colours and bars
"""
