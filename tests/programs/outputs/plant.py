"""Usage: plant.py FILE OUTPUT WORD: copies a merged profile, with WORD in each text that a user can choose.

In a name, WORD stands as it is. In a path it is a folder, and in a function's name too, as clang writes it.
With a further argument, it is in the base names of files and in the names of functions as well.
"""
import os
import re
import shutil
import sys

import h5py
import numpy

source, output, word, *everywhere = sys.argv[1:]
bare = word if everywhere else ""
WHOLE = {"host", "command", "label", "value", "text", "build_id", "job"}
SENTENCES = {"message", "problem"}


def plant(table, column, text):
    if column in WHOLE:
        return word + text
    if column in SENTENCES:
        return f"{text} /home/my {word} files/x"
    if column in ("file", "path", "program"):
        return f"/my {word} files{os.path.dirname(text)}/{bare}{os.path.basename(text)}"
    if column == "topology":
        return text.replace("<info ", f'<info name="HostName" value="{word}"/><info ', 1)
    if column == "inlined" or (column == "name" and table in ("functions", "inlined_frames", "globals")):
        return f"{text}{bare}<(lambda at /my {word} files/a.cpp:1:2), site.org/{word}/p.T>::operator/"
    return text


shutil.copyfile(source, output)
with h5py.File(output, "a") as file:
    run = file["run_0"]
    run.attrs.update(id=numpy.bytes_(word.encode()), launch=numpy.bytes_(word.encode()))
    texts = dict(zip(run["text_ids"][:].tolist(), run["text_bytes"][:].tobytes().decode().split("\0")))
    for name, table in run.items():
        for column in re.findall(r"^(\w+) \(\w+, text\)", table.attrs.get("columns", b"").decode(), re.M):
            for key in set(table[column].tolist()) - {0}:
                if word not in texts[key] and not texts[key].startswith("MPI_"):
                    texts[key] = plant(name, column, texts[key])
    del run["text_bytes"]
    run["text_bytes"] = numpy.frombuffer("".join(text + "\0" for text in texts.values()).encode(), "u1")
