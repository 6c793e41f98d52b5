"""The OpenAPI description names the daemon's routes, and their answers fit it."""

import re
import unittest
from pathlib import Path

import jsonschema
import yaml
from harness import Daemon, probe_war

ROUTES = Path(__file__).resolve().parents[2] / "server/admin/routes.cpp"
UNDESCRIBED = {"/manager/text", "/dashboard/{file}"}


def as_json_schema(node, spec):
    """With references resolved, null spelled as a type, and no undescribed members in a plain object."""
    if isinstance(node, list):
        return [as_json_schema(each, spec) for each in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        _, _, kind, name = node["$ref"].split("/")
        return as_json_schema(spec["components"][kind][name], spec)
    schema = {key: as_json_schema(value, spec) for key, value in node.items()}
    if schema.get("nullable"):
        schema["type"] = [schema["type"], "null"]
    if "properties" in schema:
        schema["additionalProperties"] = False
    for part in schema.get("allOf", []):
        del part["additionalProperties"]
    return schema


class OpenApi(unittest.TestCase):
    def test_every_operation(self):
        limits = {"heap": "64m", "metaspace": "32m", "direct_memory": "1m", "threads": 50, "open_files": 100, "cpu": 1,
                  "request_time": "1m"}
        daemon = Daemon(self, app_defaults={"limits": limits}).start()
        spec = yaml.safe_load(daemon.admin("GET", "/openapi.yaml").text)
        operations = {(method.upper(), path): operation for path, item in spec["paths"].items()
                      for method, operation in item.items() if method in ("get", "put", "post", "delete")}
        routes = re.findall(r'AdminRoute\{"(GET|PUT|POST|DELETE)", "(\S+)"', ROUTES.read_text())
        self.assertEqual(set(operations), {route for route in routes if route[1] not in UNDESCRIBED})

        for (method, path), operation in operations.items():
            for name in ("shop", "none"):
                daemon.deploy("shop", probe_war("one"))
                daemon.deploy("shop", probe_war("two"))
                target = path.replace("{name}", name).replace("{class}", "probe.Probe").replace("{command}", "list")
                reply = daemon.admin(method, target, probe_war("three") if (method, name) == ("PUT", "shop") else None)
                with self.subTest(f"{method} {target}"):
                    self.assertEqual(reply.status < 300, "none" not in target)
                    responses = as_json_schema(operation["responses"], spec)
                    described = responses[str(reply.status) if reply.status < 300 else "default"]
                    if reply.status != 204:
                        schema = described["content"][reply.headers.get_content_type()]["schema"]
                        jsonschema.validate(reply.text if schema.get("type") == "string" else reply.json(), schema)
