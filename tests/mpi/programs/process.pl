# A program that shares loops between its other doings.
use v5.36;
use PerCUDA;
use POSIX ();

sub scale :Kernel(size => 'out') ($table, $out, $trips) {
    my $i = 0;
    $i = ($i + 2) % 1000 while $i != $trips;
    $out->[$x] = $table->[$x] + $i;
    return;
}

STDOUT->autoflush;
my $table = PerCUDA::iota([100_000]);

sub last_of ($trips) {
    scale($table, my $out = PerCUDA::zeros([100_000]), $trips);
    return $out->[-1];
}

# Both perl and MPI add to the environment.
local @ENV{ map { "BEFORE_$_" } 1 .. 300 } = (1) x 300;
say 'first ', last_of(2);
local @ENV{ map { "AFTER_$_" } 1 .. 900 } = (1) x 900;

# This never ends. A GPU gets short launches, as its driver may stall every process while it removes an endless one.
last_of($ENV{PERCUDA_ENGINE} eq 'cpu' ? 1 : 998) while @ARGV;
say 'again ', last_of(4);
$table->[-1] = 0;
say 'changed ', last_of(4);

{
    local $SIG{ALRM} = sub { die "alarm\n" };
    alarm 1;
    print eval { last_of(1) } // $@;
}
say 'after ', last_of(6);

my $child = fork // die "cannot fork: $!\n";
if ($child == 0) {
    local $ENV{PERCUDA_ENGINE} = 'cpu';    # A child cannot use its parent's GPU.
    say 'forked ', last_of(8);
    exit;
}
waitpid $child, 0;
{
    local $ENV{PERCUDA_MPI} = 1;
    system($^X, '-MPerCUDA', '-E', 'say "started"') == 0 or die "the child has failed\n";
}
say 'last ', last_of(10);
