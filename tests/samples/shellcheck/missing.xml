<?xml version='1.0' encoding='UTF-8'?>
<checkstyle version='4.3'>
<file name='app.sh' >
<error line='2' column='6' severity='info' message='Double quote to prevent globbing and word splitting.' source='ShellCheck.SC2086' />
<error line='3' column='6' severity='info' message='Double quote to prevent globbing and word splitting.' source='ShellCheck.SC2086' />
</file>
<file name='missing.sh' >
<error line='1' column='1' severity='error' message='missing.sh&#58; openBinaryFile&#58; does not exist &#40;No such file or directory&#41;' source='ShellCheck' />
</file>
</checkstyle>
