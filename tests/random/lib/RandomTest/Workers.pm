package RandomTest::Workers;

# Runs many tasks in a few processes, and tells which task one was at if it crashes or hangs.
use v5.36;

use Exporter   qw(import);
use IO::Select ();
use POSIX      qw(SIGALRM WIFSIGNALED WTERMSIG);
use Storable   qw(freeze thaw);

our @EXPORT_OK = qw(for_each_task);

sub start ($work, @tasks) {
    pipe my $reader, my $writer or die "cannot make a pipe: $!\n";
    my $process = fork // die "cannot fork: $!\n";
    return { process => $process, reader => $reader, tasks => \@tasks, received => q{} } if $process;
    $writer->autoflush(1);
    local @SIG{qw(INT TERM)} = qw(DEFAULT DEFAULT);
    my $is_done = eval { print {$writer} pack 'N/a*', freeze [ $work->($_) ] for @tasks; 1 };
    print {*STDERR} $@;
    return POSIX::_exit($is_done ? 0 : 1);
}

sub ending_of ($status) {
    return ('fault: a crash', 'exit status ' . ($status >> 8)) if !WIFSIGNALED($status);
    return WTERMSIG($status) == SIGALRM ? 'fault: a hang' : ('fault: a crash', 'signal ' . WTERMSIG($status));
}

# False once the worker has ended.
sub listen_to ($worker, $take) {
    my $is_alive = sysread $worker->{reader}, $worker->{received}, 1 << 16, length $worker->{received};
    while (length $worker->{received} >= 4 + (unpack('N', $worker->{received}) // 0)) {
        (my $results, $worker->{received}) = unpack 'N/a* a*', $worker->{received};
        $take->(shift $worker->{tasks}->@*, thaw($results)->@*);
    }
    return $is_alive;
}

# $work runs in a child, and sets `alarm` against a hang. $take gets each task and what $work made of it.
sub for_each_task ($jobs, $tasks, $work, $take) {
    my @shares;
    push $shares[ $_ % $jobs ]->@*, $tasks->[$_] for keys @$tasks;
    my @workers = map { start($work, @$_) } @shares;
    while (@workers) {
        for my $ready (IO::Select->new(map { [ $_->{reader}, $_ ] } @workers)->can_read) {
            my $worker = $ready->[1];
            next if listen_to($worker, $take);
            waitpid $worker->{process}, 0;
            @workers = grep { $_ != $worker } @workers;
            my ($current, @later) = $worker->{tasks}->@* or next;
            $take->($current, ending_of($?));
            push @workers, start($work, @later) if @later;
        }
    }
    return;
}

1;
