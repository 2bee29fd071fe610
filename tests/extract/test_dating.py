from dataclasses import replace

from kgbuilder.extract.encoder.adapter import Label
from kgbuilder.extract.encoder.dating import Finding, Period, dated_statements
from kgbuilder.records import Mention
from kgbuilder.schema import load_schema


def finding(subject, name, target, *times, confidence=0.9):
    meaning = load_schema().lookup(name)
    label = Label(name, meaning.relation, meaning.inverse, False, [], [], True)
    periods = {(n, n): Period(Mention(words, n, n), role) for n, (role, words) in enumerate(times)}
    return Finding(subject, label, target, confidence, (0, 1), periods)


def times_of(name, *findings):
    statements = dated_statements(findings, {"a": 0, "b": 1})
    return [
        tuple(time and time.text for time in (s.at, s.since, s.until)) for s in statements if s.label == name
    ]


def test_a_birth_date_dates_the_birthplace():
    born = finding("a", "P19", "b"), finding("a", "BIRTH_DATE", Mention("1954"))
    assert times_of("P19", *born) == [("1954", None, None)]


def test_inception_and_dissolution_bound_a_state_and_its_inverse():
    findings = (
        finding("a", "P131", "b"),
        finding("b", "P150", "a"),
        finding("a", "P571", Mention("1900")),
        finding("a", "P576", Mention("1950")),
    )
    assert times_of("P131", *findings) == times_of("P150", *findings) == [(None, "1900", "1950")]


def test_a_doubtful_date_is_not_borrowed():
    born = finding("a", "P19", "b"), finding("a", "P569", Mention("1954"), confidence=0.3)
    assert times_of("P19", *born) == [(None, None, None)]


def test_two_spells_stay_apart():
    times = ("since", "2001"), ("until", "2004"), ("since", "2010"), ("until", "2012")
    assert times_of("WORKED_FOR", finding("a", "WORKED_FOR", "b", *times)) == [
        (None, "2001", "2004"),
        (None, "2010", "2012"),
    ]


def test_of_several_dates_a_fact_borrows_the_one_in_its_own_sentence():
    platform, first = finding("a", "P400", "b"), finding("a", "P577", Mention("2004"))
    later = replace(finding("a", "P577", Mention("2005")), passage=(40, 80))
    assert times_of("P400", platform, first, later) == [("2004", None, None)]


def test_the_evidence_reaches_to_a_borrowed_date_that_is_near():
    def passage(of_date):
        date = replace(finding("a", "P577", Mention("2004")), passage=of_date)
        return next(dated_statements([finding("a", "P400", "b"), date], {"a": 0, "b": 1})).passage

    assert passage((40, 80)) == (0, 80)
    assert passage((4000, 4080)) == (0, 1)
