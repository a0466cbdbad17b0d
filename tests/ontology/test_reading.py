import http.server
import threading
from pathlib import Path

import pytest
from rdflib import Graph

from graphmem import ConfigurationError, GraphMemory, Relation
from graphmem.guards.root import load_settings
from graphmem.ontology.reading import MAX_BYTES, read

YARD = Path(__file__).with_name("yard.ttl")
PREFIXES = YARD.read_text(encoding="utf-8").partition("\n\n")[0]


@pytest.mark.parametrize(
    ("name", "syntax", "encoding"),
    [
        ("a.owl", "xml", "utf-8"),
        ("a.owl", "turtle", "utf-8"),
        ("a.TTL", "turtle", "utf-8-sig"),
        ("a.nt", "nt", "utf-8"),
    ],
)
def test_each_syntax_gives_the_same_ontology(tmp_path, name, syntax, encoding):
    text = Graph().parse(YARD).serialize(format=syntax)
    (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read(tmp_path / name).digest == read(YARD).digest


def test_terms_are_found_by_any_label_or_plural_and_never_by_likeness():
    found = read(YARD).mentioned_in(
        "anna parked bertha's twin and two forklifts, 两台车辆, at the north quay"
    )
    assert [term.name for term in found] == ["Big Bertha", "Forklift", "Vehicle", "North Quay"]


def test_restrictions_and_domains_are_facts(tmp_path):
    (file := tmp_path / "a.ttl").write_text(
        PREFIXES
        + """:drives rdfs:domain :Driver ; rdfs:range :Van .
        :Driver rdfs:subClassOf [ owl:onProperty :holds ; owl:someValuesFrom :Licence ] ."""
    )
    ontology = read(file)
    facts = {Relation("Driver", "drives", "Van"), Relation("Driver", "holds", "Licence")}
    assert set(ontology.around(ontology.named("drivers"))) == facts


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ttl", None, "Cannot read"),
        ("a.ttl", b":a :b", "not valid Turtle"),
        ("a.ttl", "@prefix : <urn:é#> .".encode("cp1252"), "UTF-8"),
        ("a.owl", b"<?xml version='1.0'?><rdf:RDF", "not valid RDF/XML"),
        ("a.owl", b"<?xml version='1.0'?><Ontology><Declaration></Declaration></Ontology>", "OWL/XML"),
        ("a.ttl", b"", "no classes"),
        ("a.jsonld", b"{}", "Save it as Turtle"),
        ("a.ttl", b" " * (MAX_BYTES + 1), "over 10,000,000 bytes"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused_at_once(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(ConfigurationError, match=message):
        GraphMemory(tmp_path / "store", ontology=tmp_path / name)


def test_nothing_is_fetched(tmp_path):
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    (secret := tmp_path / "secret.txt").write_text("Swordfish")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        (file := tmp_path / "a.owl").write_text(f"""<?xml version="1.0"?>
            <!DOCTYPE r SYSTEM "{url}/dtd" [<!ENTITY a SYSTEM "{url}/a">
            <!ENTITY b SYSTEM "{secret.as_uri()}">]>
            <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
                xmlns:owl="http://www.w3.org/2002/07/owl#" xmlns:s="http://www.w3.org/2000/01/rdf-schema#">
              <owl:Ontology rdf:about="{url}/o"><owl:imports rdf:resource="{url}/more"/></owl:Ontology>
              <owl:Class rdf:about="{url}/o#Crane"><s:label>Crane&a;&b;</s:label></owl:Class>
            </rdf:RDF>""")
        assert list(read(file).terms) == ["Crane"]
        server.shutdown()
    assert asked == []


def test_a_path_in_a_dotenv_file_is_read_from_there(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("GRAPHMEM_ONTOLOGY=yard.ttl\n")
    (tmp_path / "below").mkdir()
    monkeypatch.chdir(tmp_path / "below")
    assert load_settings(tmp_path).ontology == str(tmp_path / "yard.ttl")


def _cranes(tmp_path, statements):
    (file := tmp_path / "a.ttl").write_text(
        """@prefix : <http://example.org/port#> .
        @prefix foaf: <http://xmlns.com/foaf/0.1/> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
        @prefix old: <http://schema.org/> . @prefix schema: <https://schema.org/> .
        """
        + statements
    )
    return read(file)


@pytest.mark.parametrize("property", ["foaf:name", "schema:name", "old:name", "schema:alternateName"])
def test_other_vocabularies_name_a_term_too(tmp_path, property):
    ontology = _cranes(tmp_path, f':c7 a :Crane ; {property} "Long Tom" .')
    assert [term.name for term in ontology.mentioned_in("We oiled long tom.")] == ["Long Tom"]


def test_narrower_links_as_broader_does(tmp_path):
    ontology = _cranes(tmp_path, ":Crane skos:narrower :Derrick .")
    assert ontology.above(ontology.named("derrick")) == [Relation("Derrick", "is_a", "Crane")]


def test_a_bare_number_is_no_name(tmp_path):
    ontology = _cranes(tmp_path, "<http://example.org/item/42> a :Crane .")
    assert list(ontology.mentioned_in("Lunch cost 42 euros.")) == []
    assert [term.name for term in ontology.mentioned_in("Item 42 is stuck.")] == ["item 42"]
