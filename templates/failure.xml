<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="reportgen" tests="{{ rules|length }}" failures="{{ rules|length }}" errors="0">
  <testsuite name="{{ title }}" tests="{{ rules|length }}" failures="{{ rules|length }}" errors="0" skipped="0" timestamp="{{ created[:-1] }}" time="0">
{% for rule in rules %}
    <testcase classname="reportgen" name="{{ rule }}" time="0">
      <failure type="input" message="{{ t('gates.not_judged') }}">{{ cause }}</failure>
    </testcase>
{% endfor %}
  </testsuite>
</testsuites>
