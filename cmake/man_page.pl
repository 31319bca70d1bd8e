#!/usr/bin/env perl
# man_page.pl PAGE VERSION DOC_FOLDER OUTPUT: sets docs/command-line.md as a man page, by way of POD.

use v5.36;
use Pod::Man ();

my ($page, $version, $doc_folder, $output) = @ARGV;

sub inline ($text) {
    $text =~ s/ \[ ([^\]]+) \] \( [a-z#][^)\s]* \) /$1/gx;    # A terminal cannot follow a link.
    $text =~ s/ \n [ ]+ /\n/gx;
    $text =~ s/ \\ ([*|]) /$1/gx;
    $text =~ s/ ([<>]) / $1 eq '<' ? 'E<lt>' : 'E<gt>' /gex;
    return $text =~ s/ ` ([^`]+) ` /B<$1>/grx;
}

sub cells ($row) {
    return map { inline(s/\A \s+ | \s+ \z//grx) } split /(?<!\\) [|]/x, substr $row, 1;
}

sub list (@items) { return join "\n\n", '=over', (map { "=item $_" } @items), '=back' }

# A table is too wide for a terminal, so each row becomes an item, under its first cell.
sub table ($header, $rule, @rows) {
    my (undef, @titles) = cells($header);
    my @items;
    for my $row (@rows) {
        my ($tag, @cells) = cells($row);
        my @lines = map { (@titles > 1 ? "I<\u$titles[$_]:> " : q{}) . $cells[$_] } grep { length $cells[$_] } keys @cells;
        push @items, join "\n\n", "Z<>$tag", @lines;
    }
    return list(@items);
}

sub paragraph ($text) {
    my ($marks, $title) = $text =~ /\A ([#]+) [ ] (.*)/x;
    return ('=head1 DESCRIPTION', "=head1 \U$title", '=head2 ' . inline($title))[ length($marks) - 1 ] if $marks;
    my ($code) = $text =~ /^ ``` \w* \n (.*) \n ```/msx;
    return $code =~ s/^/ /gmrx if defined $code;
    return table(split /\n/x, $text) if $text =~ /\A [|]/x;
    return list(map { "*\n\n" . inline($_) } grep { length } split /^ - [ ]/mx, $text) if $text =~ /\A - [ ]/x;
    return inline($text);
}

open my $file, '<', $page or die "cannot read $page: $!\n";
my $markdown = do { local $/ = undef; readline $file };
close $file or die "cannot read $page: $!\n";

my $pod = join "\n\n", '=encoding utf8', '=head1 NAME', 'percudac - compile numeric Perl to CUDA, and run it',
  (map { paragraph($_) } $markdown =~ /( (?: <!--\N*\n )? ``` .*? ^``` | \S .*? (?= \n\n | \n?\z ) )/gmsx),
  '=head1 SEE ALSO', "L<PerCUDA(3)>, and the rest of the manual in F<$doc_folder>.\n";
my $man = Pod::Man->new(name => 'PERCUDAC', section => 1, center => 'User Commands', release => "PerCUDA $version");
open my $out, '>', $output or die "cannot write $output: $!\n";
$man->output_fh($out);
$man->parse_string_document($pod);
close $out or die "cannot write $output: $!\n";
