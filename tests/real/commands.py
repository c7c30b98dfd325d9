"""What a configured tree's real commands read and link."""

import json
import os
import re
import subprocess


def headers_read(tree, source, pattern, environment):
    """The real paths of the headers matching `pattern` that the compile line for `source` reaches."""
    entry = next(entry for entry in json.loads((tree / "compile_commands.json").read_text()) if entry["file"].endswith(source))
    command = re.sub(r" -o \S+", " ", entry["command"]).replace(" -c ", " -M ")
    # Headers that the build has yet to generate are none of ours. nvcc has no such option.
    if "nvcc" not in command:
        command += " -MG"
    environment = {name: str(value) for name, value in environment.items()}
    listed = subprocess.run(command, shell=True, cwd=entry["directory"], env=environment, check=True, capture_output=True, text=True).stdout
    return {os.path.realpath(os.path.join(entry["directory"], word)) for word in listed.split() if re.search(pattern, word)}


def libraries_linked(tree, pattern):
    lines = [line for line in (tree / "build.ninja").read_text().splitlines() if line.lstrip().startswith("LINK_LIBRARIES")]
    return {word for line in lines for word in line.split() if re.search(pattern, word)}
