<!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd">
<report><group><package name="p/q"><class name="p/q/A" sourcefilename="A.java">
<method name="&lt;init&gt;" line="2"><counter type="LINE" missed="0" covered="2"/></method>
<method name="pay" line="4"><counter type="LINE" missed="1" covered="1"/></method>
<method name="lambda$pay$0" line="5"><counter type="LINE" missed="1" covered="0"/></method>
<counter type="LINE" missed="2" covered="3"/></class><sourcefile name="A.java">
<line nr="2" mi="0" ci="3"/><line nr="4" mi="2" ci="1"/><line nr="5" mi="2" ci="0"/>
<line nr="6" mi="1" ci="0"/><line nr="9" mi="0" ci="1"/></sourcefile></package></group></report>
