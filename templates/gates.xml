<?xml version="1.0" encoding="UTF-8"?>
{% set failures, skipped = e.gates|rejectattr("passed")|list|length, e.gates|selectattr("skipped")|list|length %}
<testsuites name="reportgen" tests="{{ e.gates|length }}" failures="{{ failures }}" errors="0">
  <testsuite name="{{ title }}" tests="{{ e.gates|length }}" failures="{{ failures }}" errors="0" skipped="{{ skipped }}" timestamp="{{ e.created[:-1] }}" time="0">
{% for gate in e.gates %}
    <testcase classname="{{ gate.model }}" name="{{ gate.rule }}" time="0">
{% if not gate.passed %}
      <failure type="gate" message="{{ gate_detail(gate) }}"/>
{% elif gate.skipped %}
      <skipped message="{{ gate_detail(gate) }}"/>
{% else %}
      <system-out>{{ gate_detail(gate) }}</system-out>
{% endif %}
    </testcase>
{% endfor %}
  </testsuite>
</testsuites>
