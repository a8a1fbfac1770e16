<?xml version="1.0" encoding="UTF-8"?>
{% set failures, skipped = e.gates|rejectattr("passed")|list|length, e.gates|selectattr("skipped")|list|length %}
<testsuites name="reportgen" tests="{{ e.gates|length or 1 }}" failures="{{ failures }}" errors="0">
  <testsuite name="{{ title }}" tests="{{ e.gates|length or 1 }}" failures="{{ failures }}" errors="0" skipped="{{ skipped }}" timestamp="{{ e.created[:-1] }}" time="0">
{% for gate in e.gates %}
    <testcase classname="{{ gate.model }}" name="{{ gate.rule }}{{ ' (' ~ gate_part(gate) ~ ')' if gate.column }}" time="0">
{% if not gate.passed %}
      <failure type="gate" message="{{ gate_detail(gate) }}">{{ t("terminal.gate_failed", rule=gate.rule, model=gate.model, detail=gate_detail(gate)) }}</failure>
{% elif gate.skipped %}
      <skipped message="{{ gate_detail(gate) }}"/>
{% else %}
      <system-out>{{ gate_detail(gate) }}</system-out>
{% endif %}
    </testcase>
{% else %}
{# Jenkins fails a file that has no test case. #}
    <testcase classname="reportgen" name="{{ t('gates.none') }}" time="0">
      <system-out>{{ summary.headline }}</system-out>
    </testcase>
{% endfor %}
  </testsuite>
</testsuites>
