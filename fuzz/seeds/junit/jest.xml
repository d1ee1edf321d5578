<testsuite name="a.test.js" file="C:/a.test.js" timestamp="Sun, 09 Sep 2001 01:46:40 GMT">
<!-- twice --><testcase name="b" status="notrun"/><testcase name="b"><flakyFailure/><skipped/></testcase></testsuite>
