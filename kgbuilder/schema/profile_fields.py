"""The 14 fields of a person's profile, with the English and the Chinese key of each."""

from typing import NamedTuple


class ProfileField(NamedTuple):
    english: str
    chinese: str
    other_keys: tuple[str, ...] = ()  # also understood when a profile is read


PROFILE_FIELDS = (
    ProfileField("name", "姓名", ("full_name",)),
    ProfileField("alias", "别名", ("aliases",)),
    ProfileField("gender", "性别", ("sex",)),
    ProfileField("ethnicity", "民族"),
    ProfileField("era", "所处时代", ("时代",)),
    ProfileField("birthplace", "籍贯", ("native_place", "place_of_origin")),
    ProfileField("date_of_birth", "出生日期", ("birth_date",)),
    ProfileField("date_of_death", "逝世日期", ("death_date",)),
    ProfileField("achievements", "主要成就", ("major_achievements", "成就")),
    ProfileField("works", "主要作品", ("major_works", "representative_works", "作品")),
    ProfileField("social_relations", "主要社会关系", ("social_relationships", "社会关系")),
    ProfileField("family_relations", "主要家族关系", ("family_relationships", "家族关系")),
    ProfileField("domain", "领域", ("field", "fields")),
    ProfileField("positions_held", "历任职务", ("positions",)),
)
