"""Invented sentences with three relations, in both directions."""

from random import Random

from kgbuilder.pairs import Pair

PEOPLE = [
    f"{a} {b}" for a in ("Ada", "Ivo", "Lena", "Tom", "Rosa") for b in ("Lenn", "Oster", "Quill", "Marsh")
]
PLACES = ["Lyon", "Oslo", "Boston", "Vienna", "Madrid", "Dublin"]
COMPANIES = ["Apex Studios", "Halden Bank", "Northern Rail", "Lumex Corporation"]
PATTERNS = [
    ("<e1>{person}</e1> was born in <e2>{place}</e2>.", "born in(e1,e2)"),
    ("<e1>{place}</e1> is the birthplace of <e2>{person}</e2>.", "born in(e2,e1)"),
    ("<e1>{person}</e1> joined <e2>{company}</e2> in {year}.", "worked for(e1,e2)"),
    ("<e1>{company}</e1> hired <e2>{person}</e2> in {year}.", "worked for(e2,e1)"),
    ("<e1>{person}</e1> read about <e2>{company}</e2>.", "Other"),
    ("<e1>{person}</e1> never saw <e2>{place}</e2>.", "Other"),
]


def write_corpus(path, count, seed, patterns=PATTERNS):
    random = Random(seed)
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            pattern, label = patterns[number % len(patterns)]
            person, place, company = map(random.choice, (PEOPLE, PLACES, COMPANIES))
            sentence = pattern.format(
                person=person, place=place, company=company, year=random.randint(1950, 2000)
            )
            file.write(f'{number}\t"{sentence}"\n{label}\nComment:\n\n')
    return path


def pair(marked):
    """`|one| and |other|`"""
    before, first, between, second, _ = parts = marked.split("|")
    start = len(before + first + between)
    return Pair.named("".join(parts), (len(before), len(before + first)), (start, start + len(second)))
