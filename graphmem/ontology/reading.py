"""Reads an ontology's file. It fetches nothing: `owl:imports` is not followed, and JSON-LD is refused."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import TypeGuard
from urllib.parse import unquote

from rdflib import DC, DCTERMS, FOAF, OWL, RDF, RDFS, SDO, SKOS, XSD, Graph, Literal, Namespace, Node, URIRef

from graphmem.errors import ConfigurationError
from graphmem.extraction.text import label_of
from graphmem.graph import IS_A, Relation
from graphmem.ontology.terms import Ontology, Term
from graphmem.recall.names import name_key

MAX_BYTES = 10_000_000
_LONGEST_NAME = 120
_SUFFIXES = (".ttl", ".owl", ".rdf", ".xml", ".nt")
_SAVE_AS = "Save it as Turtle (.ttl) or RDF/XML (.owl), in UTF-8."
_VOCABULARIES = tuple(map(str, (RDF, RDFS, OWL, XSD, SKOS)))
_LABELS: dict[Node, str] = {RDF.type: IS_A, RDFS.subClassOf: IS_A, SKOS.related: "related_to"}
_LABELS |= dict.fromkeys((SKOS.broader, SKOS.broaderTransitive, SKOS.broadMatch), IS_A)
_LABELS |= dict.fromkeys((OWL.sameAs, OWL.equivalentClass, SKOS.exactMatch), "same_as")
_INVERSES = dict.fromkeys((SKOS.narrower, SKOS.narrowerTransitive, SKOS.narrowMatch), SKOS.broader)
_OLD_SDO = Namespace("http://schema.org/")
# The properties that name a term, the most fitting first.
_NAMES = (SKOS.prefLabel, RDFS.label, FOAF.name, SDO.name, _OLD_SDO.name, DCTERMS.title, DC.title)
_OTHER_NAMES = (SKOS.altLabel, FOAF.nick, SDO.alternateName, _OLD_SDO.alternateName, SKOS.hiddenLabel)
_NO_TERMS = (OWL.Ontology, OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty, RDF.Property)


def read(path: Path) -> Ontology:
    try:
        stat = path.stat()
        if not path.is_file() or path.suffix.lower() not in _SUFFIXES:
            raise ConfigurationError(f"The ontology {path} is not a {', '.join(_SUFFIXES)} file. {_SAVE_AS}")
        if stat.st_size > MAX_BYTES:
            raise ConfigurationError(
                f"The ontology {path} is over {MAX_BYTES:,} bytes. Keep the part that you use."
            )
        return _read(path, stat.st_mtime_ns, stat.st_size)
    except OSError as error:
        raise ConfigurationError(
            f"Cannot read the ontology {path}: {error.strerror}. Correct the path in GRAPHMEM_ONTOLOGY."
        ) from error


@functools.lru_cache(maxsize=4)
def _read(path: Path, *version: int) -> Ontology:
    graph = _parse(path)
    left_out = {each for kind in _NO_TERMS for each in graph.subjects(RDF.type, kind)}
    facts = [fact for fact in _facts(graph) if left_out.isdisjoint((fact[0], fact[2])) and fact[0] != fact[2]]
    classes = {each for kind in (OWL.Class, RDFS.Class) for each in graph.subjects(RDF.type, kind)}
    classes |= {target for _, label, target in facts if label == IS_A} | set(graph.subjects(RDFS.subClassOf))
    listed = {each for kind in (OWL.NamedIndividual, SKOS.Concept) for each in graph.subjects(RDF.type, kind)}
    ends = {end for source, _, target in facts for end in (source, target)}
    terms: dict[URIRef, Term] = {}
    taken: set[str] = set()
    for node in sorted(filter(_is_own, classes | listed | ends)):
        aliases = _names(graph, node)
        choices = (*aliases, f"{aliases[0]} ({len(taken)})")
        name = next(name for name in choices if name_key(name) not in taken)
        taken.add(name_key(name))
        terms[node] = Term(name, aliases, node in classes)
    if not terms:
        raise ConfigurationError(f"The ontology {path} has no classes or individuals of its own. {_SAVE_AS}")
    return Ontology(terms.values(), (Relation(terms[s].name, label, terms[t].name) for s, label, t in facts))


def _parse(path: Path) -> Graph:
    content = path.read_bytes()
    # Editors save both syntaxes as .owl.
    is_xml = path.suffix.lower() not in (".ttl", ".nt") and bool(re.match(rb"\W{0,4}\s*<\0?[?!rO]", content))
    if is_xml and re.search(rb"<(?:\w+:)?Declaration>", content):
        raise ConfigurationError(f"The ontology {path} is in OWL/XML, which is not read. {_SAVE_AS}")
    syntax, its_name = ("xml", "RDF/XML") if is_xml else ("turtle", "Turtle")
    try:
        data = content if is_xml else content.decode("utf-8-sig")
        return Graph().parse(data=data, format=syntax, publicID="urn:graphmem:ontology/")
    except Exception as error:  # rdflib's parsers raise many kinds.
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        message = f"The ontology {path} is not valid {its_name}: {cause}. {_SAVE_AS}"
        raise ConfigurationError(message) from error


def _is_own(node: object) -> TypeGuard[URIRef]:
    return isinstance(node, URIRef) and not str(node).startswith(_VOCABULARIES)


def _facts(graph: Graph) -> Iterator[tuple[URIRef, str, URIRef]]:
    """Statements, a property's domain with its range, and what a restriction says a class must have."""
    notes = set(graph.subjects(RDF.type, OWL.AnnotationProperty))
    triples = [triple for triple in graph if triple[1] not in notes]
    triples += [(o, inverse, s) for p, inverse in _INVERSES.items() for s, o in graph.subject_objects(p)]
    for property, domain in graph.subject_objects(RDFS.domain):
        triples += [(domain, property, each) for each in graph.objects(property, RDFS.range)]
    for kind, restriction in graph.subject_objects(RDFS.subClassOf):
        values = graph.objects(restriction, OWL.someValuesFrom | OWL.hasValue)
        triples += product([kind], graph.objects(restriction, OWL.onProperty), values)
    for source, property, target in triples:
        if _is_own(source) and _is_own(target):
            if property in _LABELS:
                yield source, _LABELS[property], target
            elif _is_own(property):
                yield source, label_of(_names(graph, property)[0]) or "related_to", target


def _names(graph: Graph, node: URIRef) -> tuple[str, ...]:
    """Its labels, English first, and then the end of its address: "NorthYard" also gives "North Yard"."""
    *_, folder, own = ["", *re.split("[#/:]", unquote(str(node)).rstrip("/#").replace("_", " "))]
    if not any(map(str.isalpha, own)):
        own = f"{folder} {own}"  # Any text may have a 42, and few mean item/42.
    apart = re.sub(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z])", " ", own)

    def rank(label: Literal) -> tuple[bool, bool, str]:
        return (label.language or "en")[:2] != "en", name_key(label) != name_key(apart), str(label)

    names: list[str] = []
    for property in (*_NAMES, *_OTHER_NAMES):
        labels = [each for each in graph.objects(node, property) if isinstance(each, Literal)]
        names += map(str, sorted(labels, key=rank))
    names += [apart, own]
    names = [" ".join(name.replace("\0", " ").split())[:_LONGEST_NAME] for name in names]
    distinct: dict[str, str] = {}
    for name in (name for name in names if any(map(str.isalpha, name))):
        distinct.setdefault(name_key(name), name)
    return tuple(distinct.values()) or ("unnamed",)
