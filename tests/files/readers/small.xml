<?xml version="1.0" encoding="UTF-8"?>
<adag xmlns="http://pegasus.isi.edu/schema/DAX" version="2.1" name="test">
  <job id="join" runtime="1">
    <uses file="x" link="input" size="999"/>
    <uses file="log" link="input" size="5"/>
  </job>
  <job id="left" runtime="-2" cores="64">
    <uses file="x" link="output" size="5000000000"/>
    <uses file="log" link="output" size="-5"/>
  </job>
  <job id="right" runtime="3.5">
    <uses file="log" link="output" size="7"/>
  </job>
  <job id="unrelated">
    <uses file="x" link="input" size="1"/>
  </job>
  <child ref="join"><parent ref="left"/><parent ref="right"/><parent ref="left"/></child>
</adag>
