import pytest

from kgbuilder.extract.language import language_of


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Mira Talven founded Orbix.", "en"),
        ("Orbix founder Mira Talven retired.", "en"),
        ("Jean de La Fontaine, Miguel de Cervantes", "en"),
        ("Zhou Shenzhi (周慎之) was a prefect in Hunan.", "en"),
        ("1991", "en"),
        ("周慎之，字伯言，湖南湘乡人。", "zh"),
        ("周慎之曾在 Bell Labs 工作。", "zh"),
        ("夏目漱石は東京で生まれた。", "ja"),
        ("김구는 1876년 해주에서 태어났다.", "ko"),
        ("Marie Curie est née à Varsovie en 1867 et a étudié à Paris.", "fr"),
        ("Goethe wurde 1749 in Frankfurt geboren und studierte in Leipzig.", "de"),
        ("Пушкин родился в Москве и учился в лицее.", "ru"),
    ],
)
def test_language(text, language):
    assert language_of(text) == language
