# args: line=",1,,2.5,-3e2,,"
# split keeps empty fields at the front, drops them at the end unless there is a limit, and gives numbers.
## no critic (RequireExtendedFormatting)
use v5.36;
use PerCUDA;

sub fields :Kernel ($line) {
    my $total = 0;
    $total += $_ for grep { length } split /,/, $line;
    my ($head, $next) = split /,/, $line;
    my $count = split /,/, $line;
    return (
        $total, $count, length $head, $next,
        [ map { length } split /,/, $line, -1 ],
        [ map { length } split /,/, $line, 3 ],
        [ split ' ', "  a b\t\nc " ],
        [ split //, '' ],
    );
}
