<?xml version="1.0" encoding="ISO-8859-1"?>
<testsuites><testsuite name="pytest" timestamp="2020-01-01T09:00:00+01:00" time="1,024.5">
<testcase classname="a.B" name="c[&amp;]" time="1,024"><failure>x</failure></testcase>
<testcase classname="a.B" name="c[&amp;]" time="1e-3"><system-out><![CDATA[a]]b]]></system-out></testcase>
<testcase name="d"><error message="collection failure"/></testcase></testsuite></testsuites>
