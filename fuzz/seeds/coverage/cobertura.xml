<?xml version="1.0"?><!DOCTYPE coverage SYSTEM "absent.dtd">
<coverage><sources><source> C:\R&amp;D </source></sources><packages><package><classes>
<class filename="x\a.cs"><methods><method name="Pay"><lines><line number="4" hits="0"/>
<line number="6" hits="1"/></lines></method></methods><lines><line number="1" hits="1"/></lines></class>
<class filename="x\a.cs"><lines><line number="4" hits="3"/><line number="9" hits="0"/></lines></class>
</classes></package></packages></coverage>
