"""Writes the parts of the manual that repeat something else. Usage: generate_docs.py BIN_FOLDER

They are the fields from the CRDs, the programs' own help, and the examples that pages quote.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

Schema = dict[str, Any]

ROOT = Path(__file__).resolve().parents[1]
REFERENCE = ROOT / "docs/reference"
BOUNDS = {"minimum": "at least {:,}", "maximum": "at most {:,}", "maxItems": "up to {:,} entries",
          "maxProperties": "up to {:,} entries", "maxLength": "up to {:,} characters"}
# A comment that names a file, and the block of YAML after it.
QUOTED_EXAMPLE = re.compile(r"^(<!-- (manifests/\S+) -->\n```yaml\n).*?^```", re.MULTILINE | re.DOTALL)


def notice(source: str) -> str:
    return f"<!-- `make docs` writes this page from {source}. Edit that instead. -->"


def as_markdown(description: str) -> str:
    """Sets as code what Markdown would take for a tag, a formula or emphasis."""
    special = r"`[^`]*`|\$\([^)]*\)|\$\w+|[\w/-]*<[\w ]+>(?:[\w/-]|<[\w ]+>)*|[\w.]*\*(?:\.\w+)*"
    return re.sub(special, lambda found: f"`{found[0].strip('`')}`", description).replace("|", r"\|")


def type_of(field: Schema) -> str:
    if "items" in field:
        return f"list of {type_of(field['items'])}"
    if "additionalProperties" in field:
        return f"map of {type_of(field['additionalProperties'])}"
    return field.get("type", "any")


def meaning_of(field: Schema, required: bool) -> str:
    sentences = [as_markdown(field.get("description", ""))]
    if words := field.get("items", field).get("enum"):
        sentences.append("One of " + ", ".join(f"`{word}`" for word in words) + ".")
    if bounds := [text.format(field[key]) for key, text in BOUNDS.items() if key in field]:
        sentences.append(", ".join(bounds).capitalize() + ".")
    if required:
        sentences.append("**Required.**")
    elif not isinstance(field.get("default", {}), dict):
        sentences.append(f"Default: `{yaml.safe_dump(field['default']).splitlines()[0]}`.")
    return " ".join(filter(None, sentences))


def rows_of(parent: Schema, prefix: str) -> Iterator[str]:
    for name, field in parent.get("properties", {}).items():
        yield f"| `{prefix}{name}` | {type_of(field)} | {meaning_of(field, name in parent.get('required', []))} |"
        if name != "flows":
            yield from rows_of(field.get("items", field), f"{prefix}{name}{'[]' if 'items' in field else ''}.")


def table(title: str, path: str, parent: Schema) -> str:
    rows = [f"| `{path}.` | type | meaning |", "|---|---|---|", *rows_of(parent, "")]
    return "\n\n".join(filter(None, [f"## {title}", as_markdown(parent.get("description", "")), "\n".join(rows)]))


def page_of_kind(crd: Schema, source: str) -> str:
    (version,) = crd["spec"]["versions"]
    names, schema = crd["spec"]["names"], version["schema"]["openAPIV3Schema"]
    fields = schema["properties"]
    scope = "belongs to a namespace" if crd["spec"]["scope"] == "Namespaced" else "is cluster-wide"
    spellings = " or ".join(f"`{name}`" for name in [names["plural"], *names.get("shortNames", [])])
    parts = [f"# {names['kind']}", notice(source), as_markdown(schema["description"]),
             f"Its `apiVersion` is `{crd['spec']['group']}/{version['name']}`. It {scope}, and kubectl knows it as "
             f"{spellings}.", table("Spec", "spec", fields["spec"])]
    if steps := fields["spec"]["properties"].get("flows"):
        parts.append(table("Steps", "spec.flows[]", steps["items"]))
    if "status" in fields:
        parts.append(table("Status", "status", fields["status"]))
    return "\n\n".join(parts) + "\n"


def help_of(program: Path, *command: str) -> str:
    text = subprocess.run([program, *command, "--help"], check=True, text=True, stdout=subprocess.PIPE).stdout
    lines = [line.rstrip() for line in text.splitlines() if not line.startswith("Every command also takes")]
    return "```text\n" + "\n".join(lines).strip() + "\n```"


def page_of_commands(plugin: Path) -> str:
    overview = help_of(plugin)
    parts = ["# Commands", notice("the plugin's help, in lib/cli/commands"),
             "This is the help of `kubectl jobflow`. The options in this first part work with every command. "
             "[The kubectl plugin](plugin.md) explains what the commands print and how they behave.", overview]
    for command in re.findall(r"^  ([a-z]+) ", overview.partition("Commands:")[2], re.MULTILINE):
        parts += [f"## {command}", help_of(plugin, command)]
    return "\n\n".join(parts) + "\n"


def page_of_flags(operator: Path) -> str:
    parts = ["# The operator's flags", notice("the operator's help, in operator/"),
             "[Installing](../guides/operating/install.md) shows how to set one in the Deployment.", help_of(operator)]
    return "\n\n".join(parts) + "\n"


def quote_example(found: re.Match[str]) -> str:
    """Leaves out the comment at the top of the file, since the page says the same."""
    return found[1] + re.sub(r"\A(#.*\n)+", "", (ROOT / found[2]).read_text()) + "```"


def pages(programs: Path) -> dict[Path, str]:
    """What each page should hold."""
    texts = {REFERENCE / "commands.md": page_of_commands(programs / "kubectl-jobflow"),
             REFERENCE / "flags.md": page_of_flags(programs / "operator")}
    for path in (ROOT / "manifests/chart/files/crds").glob("*s.yaml"):
        crd = yaml.safe_load(path.read_text())
        page = REFERENCE / "fields" / f"{crd['spec']['names']['singular']}.md"
        texts[page] = page_of_kind(crd, str(path.relative_to(ROOT)))
    for page in [ROOT / "README.md", *(ROOT / "docs/guides").rglob("*.md")]:
        texts[page] = QUOTED_EXAMPLE.sub(quote_example, page.read_text())
    return texts


if __name__ == "__main__":
    for file, content in pages(Path(sys.argv[1]).resolve()).items():
        file.write_text(content)
