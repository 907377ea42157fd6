"""The page at /docs. FastAPI's own loads its scripts from another host; this one has none."""

import json
from typing import Any

from jinja2 import Template

from .openapi import EXAMPLE

PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{ info.title }}</title>
<style>
  body { font: 16px/1.5 system-ui, sans-serif; max-width: 50rem; margin: 2rem auto; padding: 0 1rem }
  pre { white-space: pre-wrap }
  th { text-align: left; vertical-align: top; padding-right: 1rem }
</style>
<h1>{{ info.title }} {{ info.version }}</h1>
<p><code>POST /</code> says what each text thinks of each of its aspects. <code>inputs</code> is a text, a record with
<code>text</code> and its own <code>aspects</code> or <code>question</code>, or a list of those.
<pre>{{ example }}</pre>
<h2>Parameters</h2>
<table>
{% for name, field in schemas.Parameters.properties.items() %}
<tr><th><code>{{ name }}</code><td>{{ field.description }}
{% endfor %}
</table>
<h2>Answers</h2>
<table>
{% for status, answer in answers.items() %}<tr><th>{{ status }}<td>{{ answer.description }}{% endfor %}
</table>
<p>A result can have <code>{{ schemas.Result.properties | join(", ") }}</code>.
<p><a href="openapi.json">openapi.json</a> has every type. <code>GET /health</code> answers however busy the model is.
"""


def docs_page(schema: dict[str, Any]) -> str:
    return Template(PAGE, autoescape=True).render(
        info=schema["info"],
        example=json.dumps(EXAMPLE),
        schemas=schema["components"]["schemas"],
        answers=schema["paths"]["/"]["post"]["responses"],
    )
