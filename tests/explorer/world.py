"""The graph that the explorer is tested on. Its facts are imported, so no model is needed."""

HOSTILE = """<img src=x onerror="document.title='run'"><b>Bold</b> & 'q' #?/%"""
FORMULA = "=SUM(A1) Ltd"
STAFF = 70
JOINED = "Mira Talven joined Orbix in 1991 and left in 1995."


def fact(subject, relation, object, **time):
    return {"subject": subject, "relation": relation, "object": object} | {
        key.rstrip("_"): words for key, words in time.items()
    }


def person(name, *aliases):
    return {"name": name, "type": "Person", "aliases": list(aliases)}


RECORDS = [
    {
        "id": "lives/talven.txt",
        "source": {"title": "A Life of Talven", "url": "https://archive.example/talven"},
        # The first characters take two UTF-16 units each, and one offset.
        "text": "𠀀𠀁🙂 Notes. Mira Talven, called Mimi, was born on 14 July 1954. She was a chemist. "
        f"Her father was Jon Talven. {JOINED} She founded Velmar Labs in 2001. "
        "From 1972 to 1976 she studied at Corvale College.",
        "entities": [person("Mira Talven", "Mimi")],
        "facts": [
            fact("Mira Talven", "BIRTH_DATE", "14 July 1954"),
            fact("Mira Talven", "OCCUPATION", "chemist"),
            fact("Mira Talven", "father", "Jon Talven"),
            fact("Mira Talven", "WORKED_FOR", "Orbix", from_="1991", to="1995"),
            fact("Mira Talven", "FOUNDED", "Velmar Labs", at="2001"),
            fact("Mira Talven", "EDUCATED_AT", "Corvale College", from_="1972", to="1976"),
        ],
    },
    {
        "id": "register.txt",
        "text": "Mira Talven was born in 1956.",
        "facts": [fact("Mira Talven", "BIRTH_DATE", "1956")],
    },
    {
        "id": "lenn.txt",
        "text": "Ivo Lenn joined Orbix in 1993. Ada Quill worked for Velmar Labs from 2003 to 2008.",
        "facts": [
            fact("Ivo Lenn", "WORKED_FOR", "Orbix", from_="1993"),
            fact("Ada Quill", "WORKED_FOR", "Velmar Labs", from_="2003", to="2008"),
        ],
    },
    {
        "id": "zhou.txt",
        "text": "周慎之，字伯言，湖南湘乡人。1853年任长沙知府。",
        "entities": [person("周慎之", "伯言")],
        "facts": [
            fact("周慎之", "NATIVE_OF", "湘乡"),
            fact("周慎之", "HELD_POSITION", "长沙知府", from_="1853年"),
        ],
    },
    {"id": "twin-1", "facts": [fact("Katharine Osgood", "EDUCATED_AT", "Harlow School")]},
    {"id": "twin-2", "facts": [fact("Katherine Osgood", "EDUCATED_AT", "Harlow School")]},
    {
        "id": f"{HOSTILE}.txt",
        "source": {"title": HOSTILE, "url": "javascript:document.title='run'"},
        "text": f"{HOSTILE} worked for {FORMULA} in 1980. <script>document.title='run'</script>",
        "entities": [person(HOSTILE)],
        "facts": [fact(HOSTILE, "WORKED_FOR", FORMULA, at="1980")],
    },
    {
        "id": "staff",
        "facts": [
            fact(f"Clerk {number}", "WORKED_FOR", "Hub Works", at=str(1800 + number))
            for number in range(STAFF)
        ],
    },
]
