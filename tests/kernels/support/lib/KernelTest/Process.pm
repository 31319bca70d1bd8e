package KernelTest::Process;

use v5.26;
use warnings;

use Exporter qw(import);
use POSIX    ();

our @EXPORT_OK = qw(run_process);

# Only there to end a hang.
my $SECONDS_ALLOWED = 120;

sub scratch_file {
    open my $file, '+>:raw', undef or die "cannot make a temporary file: $!\n";
    return $file;
}

sub contents_of {
    my ($file) = @_;
    seek $file, 0, 0;
    local $/ = undef;
    return <$file> // q{};
}

# Returns { out, err, status, signal, failure }; failure says in words how it ended, unless that was well.
sub run_process {
    my (@command) = @_;
    my ($out, $err) = (scratch_file(), scratch_file());
    my $child = fork // die "cannot fork: $!\n";
    if ($child == 0) {
        POSIX::dup2(fileno $out, 1);
        POSIX::dup2(fileno $err, 2);
        alarm $SECONDS_ALLOWED;
        exec { $command[0] } @command or POSIX::_exit(127);
    }
    waitpid $child, 0;
    my ($status, $signal) = ($? >> 8, $? & 127);
    my $failure = $signal ? "ended by signal $signal" : $status && "exit status $status";

    # ASan says this whenever a recursive kernel moves to its own stack.
    my $errors = contents_of($err) =~ s/^ ==\d+==WARNING: [^\n]* swapcontext [ ] functions [^\n]* \n//mrx;
    return { out => contents_of($out), err => $errors, status => $status, signal => $signal, failure => $failure };
}

1;
