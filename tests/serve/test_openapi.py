"""Requests generated from the API's own description, valid and not. FUZZ_EXAMPLES=200 makes a long run."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from tests.serve.server import get, served
from tests.small_world import small_world

CHECKS = [not_a_server_error, content_type_conformance, response_schema_conformance]
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "10"))


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with served(small_world(tmp_path_factory.mktemp("fuzzed") / "kg").directory, query_seconds=5) as client:
        yield client


def with_real_ids(case, entity, fact):
    """Made-up ids would all stop at 404."""
    if "id" in (case.path_parameters or {}):
        case.path_parameters["id"] = fact if "/facts/" in case.path else entity
    for holder in (case.query, case.body):
        for key, value in {"entity": entity, "a": entity, "b": entity, "fact": fact}.items():
            if isinstance(holder, dict) and isinstance(holder.get(key), str):
                holder[key] = value


def test_no_request_is_answered_with_a_500(client):
    schema = schemathesis.openapi.from_url(str(client.base_url.join("/openapi.json")))
    entities = [hit["id"] for hit in get(client, "search", limit=5)["items"]]
    facts = [fact["id"] for fact in get(client, f"entities/{entities[0]}/facts")["items"]]
    real_ids = st.none() | st.tuples(st.sampled_from(entities), st.sampled_from(facts))
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) > 25
    for operation in sorted(operations, key=lambda each: each.method.lower() != "get"):

        @settings(
            max_examples=EXAMPLES,
            deadline=None,
            derandomize=True,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode]), real_ids)
        def answers(case, ids):
            if ids:
                with_real_ids(case, *ids)
            case.call_and_validate(checks=CHECKS)

        answers()
