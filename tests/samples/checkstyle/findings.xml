<?xml version="1.0" encoding="UTF-8"?>
<checkstyle version="8.36.1">
<file name="/shop/App.java">
<error line="1" column="17" severity="error" message="Using the &apos;.*&apos; form of import should be avoided - java.util.*." source="com.puppycrawl.tools.checkstyle.checks.imports.AvoidStarImportCheck"/>
<error line="2" column="15" severity="error" message="Using the &apos;.*&apos; form of import should be avoided - java.io.*." source="com.puppycrawl.tools.checkstyle.checks.imports.AvoidStarImportCheck"/>
<error line="3" severity="error" message="Line matches the illegal pattern &apos;System\.out&apos;." source="noPrint"/>
</file>
</checkstyle>
