<?xml version='1.0' encoding='UTF-8'?>
<checkstyle version='4.3'>
<file name='app.sh' >
<error line='2' column='6' severity='info' message='Double quote to prevent globbing and word splitting.' source='ShellCheck.SC2086' />
<error line='3' column='6' severity='info' message='Double quote to prevent globbing and word splitting.' source='ShellCheck.SC2086' />
</file>
<file name='bad.sh' >
<error line='2' column='1' severity='info' message='The mentioned syntax error was in this if expression.' source='ShellCheck.SC1009' />
<error line='2' column='4' severity='error' message='Couldn&#39;t parse this explicit subshell. Fix to allow more checks.' source='ShellCheck.SC1073' />
<error line='3' column='1' severity='error' message='Expected a command. Fix any mentioned problems and try again.' source='ShellCheck.SC1072' />
</file>
</checkstyle>
