"""The manual's links lead somewhere, and the public names describe themselves."""

import inspect
import pkgutil
import re
from pathlib import Path

import pytest

import gaitprior

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
SOURCES = "src", "tests", "workflow", "config", "profiles", "examples", "benchmarks"
TEXT = {".py", ".smk", ".rst", ".yaml", ".html", ".js"}
# Beside those of `gaitprior.__all__`.
PUBLIC = """
    Scenario.load Scenario.replace Solution.load Solution.save body.model.Model.save
    data.download.fetch_all data.sources.load_sources data.build.build_corpus
    data.corpus.Corpus.load data.settings.CorpusSettings data.settings.ReferenceSettings
    prior.settings.PriorSettings prior.training.train_prior prior.sizes.compare_sizes
    prior.density.Prior.load prior.density.Prior.save prior.density.Prior.value
    prior.density.Prior.gradient prior.density.Prior.hessian prior.density.Prior.reconstruct
    prior.density.Prior.surprise plots.style.save_figure plots.training.plot_losses
    viewer.player_html formats.read.read_table formats.c3d.read_force_plates formats.mot.write_mot
    ocp.node.Node.activation ocp.node.Node.ground_force_bw ocp.node.Node.torque_nm
    ocp.node.Node.exoskeleton_nm ocp.node.Node.constant ocp.node.Node.point_m
"""


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them of the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]


def resolves(link, source):
    name, _, anchor = link.partition("#")
    target = source.parent / name if name else source
    return target.exists() and (not anchor or anchors(target).count(anchor) == 1)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_resolve(page):
    links = re.findall(r"\]\((?!https?:)([^)]*)\)", prose(page))
    assert [link for link in links if not resolves(link, page)] == []


def test_the_pages_that_the_code_names_exist():
    files = [path for name in SOURCES for path in (ROOT / name).rglob("*") if path.suffix in TEXT]
    files += [ROOT / "Snakefile", ROOT / "Makefile", ROOT / "results/published/report.html"]
    named = [
        (path, link)
        for path in files
        for link in re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", path.read_text(encoding="utf-8"))
    ]
    assert named
    assert [(path, link) for path, link in named if not resolves(link, ROOT / "README.md")] == []


def test_the_readme_lists_every_page():
    listed = re.findall(r"\]\(docs/([\w-]+\.md)\)", prose(ROOT / "README.md").split("## Manual")[1])
    assert sorted(listed) == sorted(page.name for page in ROOT.glob("docs/*.md"))


@pytest.mark.parametrize("name", [*gaitprior.__all__, *PUBLIC.split()])
def test_a_public_name_describes_itself_and_its_arguments(name):
    public = pkgutil.resolve_name(f"gaitprior.{name}")
    assert public.__doc__ and "docs/" not in public.__doc__
    if public is not gaitprior.InputError:
        listed = re.findall(r"(?m)^    \**(\w+): ", inspect.getdoc(public))
        assert listed == [own for own in inspect.signature(public).parameters if own != "self"]
