<?xml version="1.0" encoding="UTF-8"?>
<checkstyle version="8.36.1">
<file name="/shop/App.java">
<error line="1" column="17" severity="error" message="Using the &apos;.*&apos; form of import should be avoided - java.util.*." source="com.puppycrawl.tools.checkstyle.checks.imports.AvoidStarImportCheck"/>
<error line="2" column="15" severity="error" message="Using the &apos;.*&apos; form of import should be avoided - java.io.*." source="com.puppycrawl.tools.checkstyle.checks.imports.AvoidStarImportCheck"/>
<error line="3" severity="error" message="Line matches the illegal pattern &apos;System\.out&apos;." source="noPrint"/>
</file>
<file name="/shop/Bad.java">
<error line="1" severity="error" message="Got an exception - com.puppycrawl.tools.checkstyle.api.CheckstyleException: NoViableAltException occurred while parsing file /shop/Bad.java.&#10;#x9;at com.puppycrawl.tools.checkstyle.JavaParser.parse(JavaParser.java:120)&#10;#x9;at com.puppycrawl.tools.checkstyle.TreeWalker.processFiltered(TreeWalker.java:149)&#10;#x9;at com.puppycrawl.tools.checkstyle.api.AbstractFileSetCheck.process(AbstractFileSetCheck.java:87)&#10;#x9;at com.puppycrawl.tools.checkstyle.Checker.processFile(Checker.java:337)&#10;#x9;at com.puppycrawl.tools.checkstyle.Checker.processFiles(Checker.java:298)&#10;#x9;at com.puppycrawl.tools.checkstyle.Checker.process(Checker.java:221)&#10;#x9;at com.puppycrawl.tools.checkstyle.Main.runCheckstyle(Main.java:408)&#10;#x9;at com.puppycrawl.tools.checkstyle.Main.runCli(Main.java:331)&#10;#x9;at com.puppycrawl.tools.checkstyle.Main.execute(Main.java:190)&#10;#x9;at com.puppycrawl.tools.checkstyle.Main.main(Main.java:125)&#10;Caused by: /shop/Bad.java:1:1: unexpected token: class&#10;#x9;at com.puppycrawl.tools.checkstyle.grammar.GeneratedJavaRecognizer.compilationUnit(GeneratedJavaRecognizer.java:191)&#10;#x9;at com.puppycrawl.tools.checkstyle.JavaParser.parse(JavaParser.java:114)&#10;#x9;... 9 more&#10;" source="com.puppycrawl.tools.checkstyle.Checker"/>
</file>
</checkstyle>
