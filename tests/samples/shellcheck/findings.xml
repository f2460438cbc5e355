<?xml version='1.0' encoding='UTF-8'?>
<checkstyle version='4.3'>
<file name='app.sh' >
<error line='2' column='6' severity='info' message='Double quote to prevent globbing and word splitting.' source='ShellCheck.SC2086' />
<error line='3' column='6' severity='info' message='Double quote to prevent globbing and word splitting.' source='ShellCheck.SC2086' />
</file>
</checkstyle>
