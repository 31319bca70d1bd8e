# Rewrites a text line by line, with nothing for a compiler to gain.

use v5.36;

my $text = join q{}, map { "2024-03-0@{[ $_ % 9 + 1 ]} user$_\@example.org logged IN from  host-$_ \n" } 1 .. 2000;

sub tidy ($line) {
    $line =~ s/\s+ \z//x;
    $line =~ s/(\d{4}) - (\d\d) - (\d\d)/$3.$2.$1/x;
    return join q{ }, map { lc } split /\s+/x, $line;
}

sub rewrite ($in) {
    while (my $line = <$in>) {
        next if $line !~ /\w+ @ [\w.]+/x;
        say tidy($line);
    }
    return;
}

for (1 .. 150) {
    open my $in, '<', \$text or die "$!\n";
    rewrite($in);
    close $in;
}
