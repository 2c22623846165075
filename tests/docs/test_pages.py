"""What can be checked of the manual without running it."""

import re

import pytest

from oncoweave.cli.main import cli
from scripts.write_command_reference import reference
from tests.docs.pages import PAGES, blocks, command_lines

every_page = pytest.mark.parametrize("page", PAGES)


def test_the_command_reference_is_fresh():
    assert PAGES["docs/commands.md"].read_text() == reference(), "run `make docs`"


@every_page
def test_every_command_line_parses(page, monkeypatch):
    monkeypatch.setenv("ONCOWEAVE_SERVER", "127.0.0.1:50051")
    for _, code in blocks(page, "sh|console"):
        lines = command_lines(code)
        assert len(lines) == len(re.findall(r"(?m)(?:^|[($] ?|=\S+ )oncoweave [a-z]", code))
        for name, *words in lines:
            assert cli.commands[name].make_context(name, words).params


@every_page
def test_every_option_in_the_text_exists(page):
    commands = [*cli.commands.values(), *cli.commands["step"].commands.values()]
    known = {flag for command in commands for each in command.params for flag in (*each.opts, *each.secondary_opts)}
    prose = re.sub(r"(?ms)^```.*?^```", "", PAGES[page].read_text())
    spans = [span for span in re.findall(r"`([^`]+)`", prose) if span.startswith(("--", "oncoweave "))]
    assert set(re.findall(r"--[a-z][\w-]+", " ".join(spans))) - known - {"--help"} == set()


@every_page
def test_every_link_leads_to_a_file_and_its_heading(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page].read_text()):
        target = PAGES[page].parent / path if path else PAGES[page]
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], path
